; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
; The integer step of detail/update/integer_order.hpp against z3's own IEEE 754 theory, for every cell and
; operand, as min and as max. z3 fails if an answer differs from the status given before it.

(declare-const is-max Bool)
(declare-const cell Word)
(declare-const operand Word)

(define-fun nan ((w Word)) Bool (fp.isNaN (number w)))

; minimumNumber and maximumNumber, for an operand that is no NaN.
(define-fun below ((a Number) (b Number)) Bool
  (or (fp.lt a b) (and (fp.eq a b) (fp.isNegative a) (fp.isPositive b))))
(define-fun expected () Word
  (ite (or (nan cell)
           (ite is-max (below (number cell) (number operand))
                       (below (number operand) (number cell))))
       operand cell))

(define-fun step-as ((negative Bool)) Word
  (ite negative
       (ite (= is-max (bvult operand cell)) operand cell)
       (ite (= is-max (bvsgt operand cell)) operand cell)))
(define-fun step () Word (step-as (sign-bit operand)))
(define-fun survives () Bool (and (nan cell) (distinct (sign-bit cell) is-max)))

(define-fun number-operand () Bool (not (nan operand)))

(echo "The step is exact unless the old value is a surviving NaN:")
(set-info :status unsat)
(check-sat-assuming (number-operand (not survives) (distinct step expected)))

(echo "A surviving NaN keeps its bits, so the call may start again:")
(set-info :status unsat)
(check-sat-assuming (number-operand survives (distinct step cell)))

(echo "Control: without the fallback, the step is wrong for some cell:")
(set-info :status sat)
(check-sat-assuming (number-operand (distinct step expected)))

(echo "Control: without the filter, some NaN operand erases a number:")
(set-info :status sat)
(check-sat-assuming ((nan operand) (not (nan cell)) (distinct step cell)))

(echo "Control: a branch on operand >= 0 is wrong for some pair of numbers:")
(set-info :status sat)
(check-sat-assuming (number-operand (not (nan cell))
  (distinct (step-as (and (fp.isNegative (number operand)) (not (fp.isZero (number operand)))))
            expected)))
