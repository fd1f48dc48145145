(declare-fun C.empty () C)
(declare-fun C.insert (C E) C)
(declare-fun C.size (C) Int)
(declare-fun C.contains (C E) Bool)
(declare-fun C.union (C C) C)
(declare-fun C.intersection (C C) C)
(declare-fun C.difference (C C) C)
(declare-fun C.subset (C C) Bool)
(declare-fun C.same (C C) Bool)
(declare-fun C.member (C) E)
(declare-fun C.mismatch (C C) E)
(declare-fun C.outsider (C C) E)

(assert (forall ((x E)) (! (not (C.contains C.empty x)) :pattern ((C.contains C.empty x)))))

(assert (forall ((s C)) (! (and
    (<= 0 (C.size s))
    (= (= (C.size s) 0) (= s C.empty))
    (or (= s C.empty) (C.contains s (C.member s))))
  :pattern ((C.size s)))))

(assert (forall ((s C) (x E)) (! (C.contains (C.insert s x) x) :pattern ((C.insert s x)))))

(assert (forall ((s C) (x E) (y E)) (! (= (C.contains (C.insert s x) y) (or (= x y) (C.contains s y)))
  :pattern ((C.contains (C.insert s x) y))
  :pattern ((C.insert s x) (C.contains s y)))))

(assert (forall ((s C) (x E)) (! (= (C.size (C.insert s x)) (+ (C.size s) (ite (C.contains s x) 0 1)))
  :pattern ((C.size (C.insert s x))))))

(assert (forall ((s C) (t C) (x E)) (! (= (C.contains (C.union s t) x) (or (C.contains s x) (C.contains t x)))
  :pattern ((C.contains (C.union s t) x)))))

(assert (forall ((s C) (t C) (x E)) (! (=> (C.contains s x) (C.contains (C.union s t) x))
  :pattern ((C.union s t) (C.contains s x)))))

(assert (forall ((s C) (t C) (x E)) (! (=> (C.contains t x) (C.contains (C.union s t) x))
  :pattern ((C.union s t) (C.contains t x)))))

(assert (forall ((s C) (t C) (x E)) (!
  (= (C.contains (C.intersection s t) x) (and (C.contains s x) (C.contains t x)))
  :pattern ((C.contains (C.intersection s t) x))
  :pattern ((C.intersection s t) (C.contains s x))
  :pattern ((C.intersection s t) (C.contains t x)))))

(assert (forall ((s C) (t C) (x E)) (!
  (= (C.contains (C.difference s t) x) (and (C.contains s x) (not (C.contains t x))))
  :pattern ((C.contains (C.difference s t) x))
  :pattern ((C.difference s t) (C.contains s x)))))

(assert (forall ((s C) (t C) (x E)) (! (=> (C.contains t x) (not (C.contains (C.difference s t) x)))
  :pattern ((C.difference s t) (C.contains t x)))))

(assert (forall ((s C) (t C)) (! (= (C.union (C.union s t) t) (C.union s t))
  :pattern ((C.union (C.union s t) t)))))

(assert (forall ((s C) (t C)) (! (= (C.union s (C.union s t)) (C.union s t))
  :pattern ((C.union s (C.union s t))))))

(assert (forall ((s C) (t C)) (! (= (C.intersection (C.intersection s t) t) (C.intersection s t))
  :pattern ((C.intersection (C.intersection s t) t)))))

(assert (forall ((s C) (t C)) (! (= (C.intersection s (C.intersection s t)) (C.intersection s t))
  :pattern ((C.intersection s (C.intersection s t))))))

(assert (forall ((s C) (t C)) (!
  (= (+ (C.size (C.union s t)) (C.size (C.intersection s t))) (+ (C.size s) (C.size t)))
  :pattern ((C.size (C.union s t)))
  :pattern ((C.size (C.intersection s t))))))

(assert (forall ((s C) (t C)) (! (and
    (= (C.size (C.difference s t)) (- (C.size s) (C.size (C.intersection s t))))
    (= (C.size (C.difference t s)) (- (C.size t) (C.size (C.intersection s t)))))
  :pattern ((C.size (C.difference s t))))))

(assert (forall ((s C) (t C) (x E)) (! (=> (and (C.subset s t) (C.contains s x)) (C.contains t x))
  :pattern ((C.subset s t) (C.contains s x))
  :pattern ((C.subset s t) (C.contains t x)))))

(assert (forall ((s C) (t C)) (!
  (or (C.subset s t) (and (C.contains s (C.outsider s t)) (not (C.contains t (C.outsider s t)))))
  :pattern ((C.subset s t)))))

(assert (forall ((s C) (t C)) (! (ite (= s t) (C.same s t) (and (not (C.same s t))
    (= (C.mismatch s t) (C.mismatch t s))
    (not (= (C.contains s (C.mismatch s t)) (C.contains t (C.mismatch s t))))))
  :pattern ((C.same s t)))))
