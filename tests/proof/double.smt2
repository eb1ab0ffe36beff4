; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
(define-sort Word () (_ BitVec 64))
(define-sort Number () (_ FloatingPoint 11 53))
(define-fun number ((w Word)) Number ((_ to_fp 11 53) w))
(define-fun sign-bit ((w Word)) Bool (= ((_ extract 63 63) w) #b1))
(include "integer_order.smt2")
