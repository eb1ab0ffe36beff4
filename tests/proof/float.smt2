; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
(define-sort Word () (_ BitVec 32))
(define-sort Number () (_ FloatingPoint 8 24))
(define-fun number ((w Word)) Number ((_ to_fp 8 24) w))
(define-fun sign-bit ((w Word)) Bool (= ((_ extract 31 31) w) #b1))
(include "integer_order.smt2")
