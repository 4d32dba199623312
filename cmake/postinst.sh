#!/bin/sh
set -e
if [ "$1" = configure ]; then
  mkdir -p @folders@
  update-alternatives @alternatives@
fi
