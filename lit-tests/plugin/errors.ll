; A mistake in the options is one line that names it and lists what is valid.
; RUN: not %opt -passes='whittle-outline<no-cots>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=OPTION
; OPTION: error: whittle: whittle-outline<no-cots>: unknown option 'no-cots'; the valid ones are [no-]cost, skip=GLOB, limit=N

; RUN: not %opt -passes='whittle-shrink<whittle-merge<limit=many>>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=VALUE
; VALUE: bad value 'many' for limit

; RUN: not %opt -passes='function(whittle-outline)' -disable-output %s 2>&1 | FileCheck %s --check-prefix=LEVEL
; LEVEL: unknown function pass 'whittle-outline'

; RUN: env WHITTLE_OPTIONS=whittle-shrnk not %clang -Oz -w -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=HOST
; HOST: error: whittle: 'whittle-shrnk' in -whittle-options or WHITTLE_OPTIONS is not a pass; the passes are {{.*}}
; HOST-NOT: {{.}}

define void @f() {
  ret void
}
