; Each function gives a poison, and then its twin that is just inside the rule.
; RUN: check-interpret calls %s | FileCheck %s

@fixed = constant i8 7

; CHECK: nuw: gives [poison 255]
define <2 x i8> @nuw() {
  %a = add nuw i8 255, 1
  %b = add nuw i8 254, 1
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: nsw: gives [poison 128]
define <2 x i8> @nsw() {
  %a = sub nsw i8 -128, 1
  %b = sub nsw i8 -127, 1
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: shift: gives [poison 128]
define <2 x i8> @shift() {
  %a = shl i8 1, 8
  %b = shl i8 1, 7
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: exact: gives [poison 1]
define <2 x i8> @exact() {
  %a = lshr exact i8 3, 1
  %b = lshr exact i8 2, 1
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: disjoint: gives [poison 3]
define <2 x i8> @disjoint() {
  %a = or disjoint i8 3, 1
  %b = or disjoint i8 2, 1
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: nneg: gives [poison 7]
define <2 x i8> @nneg() {
  %a = zext nneg i4 -1 to i8
  %b = zext nneg i4 7 to i8
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: trunc: gives [poison 255]
define <2 x i8> @trunc() {
  %a = trunc nuw i16 256 to i8
  %b = trunc nuw i16 255 to i8
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: float_range: gives [poison 127]
define <2 x i8> @float_range() {
  %a = fptosi float 128.0 to i8
  %b = fptosi float 127.5 to i8
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: zero_is_poison: gives [poison 8]
define <2 x i8> @zero_is_poison() {
  %a = call i8 @llvm.ctlz.i8(i8 0, i1 true)
  %b = call i8 @llvm.ctlz.i8(i8 0, i1 false)
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: range_metadata: gives [poison 7]
define <2 x i8> @range_metadata() {
  %a = load i8, ptr @fixed, !range !6
  %b = load i8, ptr @fixed
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: range_attribute: gives [poison 1]
define <2 x i8> @range_attribute() {
  %a = call range(i8 2, 9) i8 @one(i8 1)
  %b = call range(i8 1, 9) i8 @one(i8 1)
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: lane: gives [poison 5]
define <2 x i8> @lane() {
  %a = extractelement <2 x i8> <i8 4, i8 5>, i8 2
  %b = extractelement <2 x i8> <i8 4, i8 5>, i8 1
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; CHECK: inbounds: gives [poison 0]
define <2 x i1> @inbounds() {
  %far = getelementptr inbounds i8, ptr @fixed, i64 2
  %end = getelementptr inbounds i8, ptr @fixed, i64 1
  %a = icmp eq ptr %far, null
  %b = icmp eq ptr %end, null
  %one = insertelement <2 x i1> poison, i1 %a, i8 0
  %two = insertelement <2 x i1> %one, i1 %b, i8 1
  ret <2 x i1> %two
}

; CHECK: no_nans: gives [poison 1]
define <2 x i1> @no_nans() {
  %nan = fdiv nnan float 0.0, 0.0
  %plain = fdiv float 0.0, 0.0
  %a = fcmp uno float %nan, 0.0
  %b = fcmp uno float %plain, 0.0
  %one = insertelement <2 x i1> poison, i1 %a, i8 0
  %two = insertelement <2 x i1> %one, i1 %b, i8 1
  ret <2 x i1> %two
}

; CHECK: undef_bits: gives [undef 0]
define <2 x i8> @undef_bits() {
  %a = and i8 undef, 1
  %b = and i8 %a, 2
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

; These two stop a poison.
; CHECK: select_and_freeze: gives [0 3]
define <2 x i8> @select_and_freeze() {
  %a = freeze i8 poison
  %b = select i1 true, i8 3, i8 poison
  %one = insertelement <2 x i8> poison, i8 %a, i8 0
  %two = insertelement <2 x i8> %one, i8 %b, i8 1
  ret <2 x i8> %two
}

define internal i8 @one(i8 %x) {
  ret i8 1
}

!6 = !{i8 0, i8 2}
