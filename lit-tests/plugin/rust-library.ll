; Rust's prebuilt library takes the size level of the program, and what rustc has optimized is not optimized again.
; DEFINE: %{thin} = %opt -passes='thinlto<O2>' -S
; RUN: %{thin} %s | FileCheck %s --check-prefixes=SIZE,ONCE
; RUN: %opt -passes='lto<O2>' -S %s | FileCheck %s --check-prefixes=SIZE,AGAIN

; A build for speed is left alone, as is a crate that is built for speed, and any module that is not being linked.
; RUN: sed 's/{ minsize optsize }/{ nounwind }/' %s | %{thin} | FileCheck %s --check-prefixes=SPEED,AGAIN
; RUN: sed 's,directory: "/rustc/,directory: "/home/,' %s | %{thin} | FileCheck %s --check-prefixes=SPEED,AGAIN
; RUN: env WHITTLE_OPTIONS=no-whittle-lto %{thin} %s | FileCheck %s --check-prefixes=SPEED,AGAIN
; RUN: %opt -passes='default<O2>' -S %s | FileCheck %s --check-prefixes=SPEED,AGAIN

; SIZE:       Function Attrs: minsize {{.*}}optsize
; SIZE-NEXT:  define {{.*}} @library
; SPEED-NOT:  optsize
; SPEED:      define {{.*}} @library
; ONCE-NEXT:  add i32 %x, 0
; AGAIN-NEXT: ret i32 %x
define i32 @library(i32 %x) !dbg !3 {
  %y = add i32 %x, 0
  ret i32 %y
}

define i32 @program(i32 %x) #0 {
  %y = mul i32 %x, %x
  ret i32 %y
}

attributes #0 = { minsize optsize }
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "library/core/src/lib.rs", directory: "/rustc/0123")
!3 = distinct !DISubprogram(name: "library", file: !2, type: !DISubroutineType(types: !{}), unit: !1, spFlags: DISPFlagDefinition)
