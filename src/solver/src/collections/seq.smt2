(declare-fun C.empty () C)
(declare-fun C.single (E) C)
(declare-fun C.size (C) Int)
(declare-fun C.index (C Int) E)
(declare-fun C.update (C Int E) C)
(declare-fun C.append (C C) C)
(declare-fun C.take (C Int) C)
(declare-fun C.drop (C Int) C)
(declare-fun C.range (Int Int) C)
(declare-fun C.contains (C E) Bool)
(declare-fun C.same (C C) Bool)
(declare-fun C.position (C E) Int)
(declare-fun C.mismatch (C C) Int)
(declare-fun C.plus (Int Int) Int)
(declare-fun C.minus (Int Int) Int)

; Shifted indices are written with plus and minus. The axioms say that shifting back gives the
; first index again, so that instantiating them in both directions comes to an end.
(assert (forall ((i Int) (j Int)) (! (= (C.plus i j) (+ i j)) :pattern ((C.plus i j)))))

(assert (forall ((i Int) (j Int)) (! (= (C.minus i j) (- i j)) :pattern ((C.minus i j)))))

(assert (forall ((s C)) (! (and (<= 0 (C.size s)) (= (= (C.size s) 0) (= s C.empty)))
  :pattern ((C.size s)))))

(assert (forall ((x E)) (! (and (= (C.size (C.single x)) 1) (= (C.index (C.single x) 0) x))
  :pattern ((C.single x)))))

(assert (forall ((s C) (t C)) (! (and
    (= (C.size (C.append s t)) (+ (C.size s) (C.size t)))
    (=> (= s C.empty) (= (C.append s t) t))
    (=> (= t C.empty) (= (C.append s t) s)))
  :pattern ((C.append s t)))))

(assert (forall ((s C) (t C) (i Int)) (!
  (=> (and (not (= t C.empty)) (<= 0 i) (< i (C.size s))) (= (C.index (C.append s t) i) (C.index s i)))
  :pattern ((C.index (C.append s t) i))
  :pattern ((C.index s i) (C.append s t)))))

(assert (forall ((s C) (t C) (i Int)) (!
  (=> (and (not (= s C.empty)) (<= (C.size s) i) (< i (C.size (C.append s t))))
    (and (= (C.plus (C.minus i (C.size s)) (C.size s)) i)
      (= (C.index (C.append s t) i) (C.index t (C.minus i (C.size s))))))
  :pattern ((C.index (C.append s t) i)))))

(assert (forall ((s C) (t C) (i Int)) (!
  (=> (and (not (= s C.empty)) (<= 0 i) (< i (C.size t)))
    (and (= (C.minus (C.plus i (C.size s)) (C.size s)) i)
      (= (C.index (C.append s t) (C.plus i (C.size s))) (C.index t i))))
  :pattern ((C.index t i) (C.append s t)))))

(assert (forall ((s C) (i Int) (x E)) (!
  (=> (and (<= 0 i) (< i (C.size s))) (= (C.size (C.update s i x)) (C.size s)))
  :pattern ((C.update s i x)))))

(assert (forall ((s C) (i Int) (x E) (j Int)) (!
  (=> (and (<= 0 j) (< j (C.size s))) (= (C.index (C.update s i x) j) (ite (= i j) x (C.index s j))))
  :pattern ((C.index (C.update s i x) j))
  :pattern ((C.index s j) (C.update s i x)))))

(assert (forall ((s C) (n Int)) (!
  (= (C.size (C.take s n)) (ite (<= n 0) 0 (ite (<= n (C.size s)) n (C.size s))))
  :pattern ((C.take s n)))))

(assert (forall ((s C) (n Int) (i Int)) (!
  (=> (and (<= 0 i) (< i n) (< i (C.size s))) (= (C.index (C.take s n) i) (C.index s i)))
  :pattern ((C.index (C.take s n) i))
  :pattern ((C.index s i) (C.take s n)))))

(assert (forall ((s C) (n Int)) (!
  (ite (<= n 0) (= (C.drop s n) s) (= (C.size (C.drop s n)) (ite (<= n (C.size s)) (- (C.size s) n) 0)))
  :pattern ((C.drop s n)))))

(assert (forall ((s C) (n Int) (i Int)) (!
  (=> (and (< 0 n) (<= 0 i) (< i (- (C.size s) n)))
    (and (= (C.minus (C.plus i n) n) i) (= (C.index (C.drop s n) i) (C.index s (C.plus i n)))))
  :pattern ((C.index (C.drop s n) i)))))

(assert (forall ((s C) (n Int) (i Int)) (!
  (=> (and (< 0 n) (<= n i) (< i (C.size s)))
    (and (= (C.plus (C.minus i n) n) i) (= (C.index (C.drop s n) (C.minus i n)) (C.index s i))))
  :pattern ((C.index s i) (C.drop s n)))))

(assert (forall ((s C) (t C) (n Int)) (!
  (=> (< 0 n) (ite (<= n (C.size s))
    (= (C.take (C.append s t) n) (C.take s n))
    (and (= (C.plus (C.minus n (C.size s)) (C.size s)) n)
      (= (C.take (C.append s t) n) (C.append s (C.take t (C.minus n (C.size s))))))))
  :pattern ((C.take (C.append s t) n)))))

(assert (forall ((s C) (t C) (n Int)) (!
  (=> (< 0 n) (ite (<= n (C.size s))
    (= (C.drop (C.append s t) n) (C.append (C.drop s n) t))
    (and (= (C.plus (C.minus n (C.size s)) (C.size s)) n)
      (= (C.drop (C.append s t) n) (C.drop t (C.minus n (C.size s)))))))
  :pattern ((C.drop (C.append s t) n)))))

(assert (forall ((s C) (x E)) (!
  (=> (C.contains s x)
    (and (<= 0 (C.position s x)) (< (C.position s x) (C.size s)) (= (C.index s (C.position s x)) x)))
  :pattern ((C.contains s x)))))

; Until some formula asks what a sequence contains, this would only make terms.
; Waits for C.contains
(assert (forall ((s C) (i Int)) (!
  (=> (and (<= 0 i) (< i (C.size s))) (C.contains s (C.index s i)))
  :pattern ((C.index s i)))))

(assert (forall ((x E) (y E)) (! (= (C.contains (C.single x) y) (= x y))
  :pattern ((C.contains (C.single x) y)))))

(assert (forall ((s C) (t C)) (! (ite (= s t) (C.same s t) (and (not (C.same s t))
    (=> (= (C.size s) (C.size t)) (and
      (= (C.mismatch s t) (C.mismatch t s)) (<= 0 (C.mismatch s t)) (< (C.mismatch s t) (C.size s))
      (not (= (C.index s (C.mismatch s t)) (C.index t (C.mismatch s t))))))))
  :pattern ((C.same s t)))))

(assert (forall ((low Int) (high Int)) (! (= (C.size (C.range low high)) (ite (< low high) (- high low) 0))
  :pattern ((C.range low high)))))

(assert (forall ((low Int) (high Int) (i Int)) (!
  (=> (and (<= 0 i) (< i (- high low))) (= (C.index (C.range low high) i) (+ low i)))
  :pattern ((C.index (C.range low high) i)))))

(assert (forall ((low Int) (high Int) (x Int)) (!
  (= (C.contains (C.range low high) x) (and (<= low x) (< x high)))
  :pattern ((C.contains (C.range low high) x)))))
