; The program compares addresses that it has declared meaningless, so it notices when the second pair is folded.
; RUN: whittle bisect %s --passes 'function(sroa),whittle-shrink<no-cost>' -o %t.ll | FileCheck %s
; RUN: whittle bisect -o %t.ll --test 'lli %t.bc' -- opt -load-pass-plugin=%plugin -passes='whittle-shrink<no-cost>' %s -o %t.bc \
; RUN:   | FileCheck %s

; CHECK:      pass 'whittle-shrink' on
; CHECK-NEXT: Its rewrite 2 is to blame: limit=1 is right, and limit=2 is wrong.
; CHECK-NOT:  (removed)
; CHECK:      --- before @product2 (removed)
; CHECK-NOT:  (removed)

@table = global [6 x ptr] [ptr @sum1, ptr @sum2, ptr @product1, ptr @product2, ptr @quotient1, ptr @quotient2]

define internal i32 @sum1(i32 %x) unnamed_addr {
  %r = add i32 %x, 7
  ret i32 %r
}

define internal i32 @sum2(i32 %x) unnamed_addr {
  %r = add i32 %x, 7
  ret i32 %r
}

define internal i32 @product1(i32 %x) unnamed_addr {
  %r = mul i32 %x, 7
  ret i32 %r
}

define internal i32 @product2(i32 %x) unnamed_addr {
  %r = mul i32 %x, 7
  ret i32 %r
}

define internal i32 @quotient1(i32 %x) unnamed_addr {
  %r = udiv i32 %x, 7
  ret i32 %r
}

define internal i32 @quotient2(i32 %x) unnamed_addr {
  %r = udiv i32 %x, 7
  ret i32 %r
}

define i32 @main() {
  %a = load ptr, ptr getelementptr (ptr, ptr @table, i64 2)
  %b = load ptr, ptr getelementptr (ptr, ptr @table, i64 3)
  %same = icmp eq ptr %a, %b
  %status = zext i1 %same to i32
  ret i32 %status
}
