#!/bin/sh
set -e
if [ "$1" = remove ]; then
  update-alternatives --remove whittle /usr/@home@/whittle
fi
