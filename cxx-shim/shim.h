/* The shim's C interface, which bindgen reads: pass registration, and what LLVM's C API lacks. */
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Borrowed bytes. */
typedef struct {
  const char *Data;
  size_t Size;
} WhittleText;

/* Takes the bytes that a call produces. */
typedef struct {
  void *Target;
  void (*Write)(void *Target, WhittleText Text);
} WhittleSink;

/* The pass manager that runs a pass. */
typedef struct WhittleHost WhittleHost;

#include "backend.h"
#include "bodies.h"
#include "contents.h"
#include "excerpt.h"
#include "expand.h"
#include "facts.h"
#include "ir.h"
#include "jit.h"
#include "loops.h"
#include "object_file.h"
#include "observe.h"
#include "passes.h"
#include "reshape.h"
#include "surgery.h"
#include "tables.h"
#include "templates.h"
#include "text.h"

#ifdef __cplusplus
}
#endif
