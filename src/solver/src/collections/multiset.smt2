(declare-fun C.empty () C)
(declare-fun C.insert (C E) C)
(declare-fun C.size (C) Int)
(declare-fun C.count (C E) Int)
(declare-fun C.union (C C) C)
(declare-fun C.intersection (C C) C)
(declare-fun C.difference (C C) C)
(declare-fun C.subset (C C) Bool)
(declare-fun C.same (C C) Bool)
(declare-fun C.member (C) E)
(declare-fun C.mismatch (C C) E)
(declare-fun C.outsider (C C) E)

(assert (forall ((s C) (x E)) (! (and (<= 0 (C.count s x)) (<= (C.count s x) (C.size s)))
  :pattern ((C.count s x)))))

(assert (forall ((s C)) (! (and
    (<= 0 (C.size s))
    (= (= (C.size s) 0) (= s C.empty))
    (or (= s C.empty) (< 0 (C.count s (C.member s)))))
  :pattern ((C.size s)))))

(assert (forall ((s C) (x E)) (! (and
    (= (C.count (C.insert s x) x) (+ (C.count s x) 1))
    (= (C.size (C.insert s x)) (+ (C.size s) 1)))
  :pattern ((C.insert s x)))))

(assert (forall ((s C) (x E) (y E)) (! (= (C.count (C.insert s x) y) (+ (C.count s y) (ite (= x y) 1 0)))
  :pattern ((C.count (C.insert s x) y))
  :pattern ((C.insert s x) (C.count s y)))))

(assert (forall ((s C) (t C) (x E)) (! (= (C.count (C.union s t) x) (+ (C.count s x) (C.count t x)))
  :pattern ((C.count (C.union s t) x))
  :pattern ((C.union s t) (C.count s x) (C.count t x)))))

(assert (forall ((s C) (t C)) (! (= (C.size (C.union s t)) (+ (C.size s) (C.size t)))
  :pattern ((C.union s t)))))

(assert (forall ((s C) (t C) (x E)) (!
  (= (C.count (C.intersection s t) x) (ite (< (C.count s x) (C.count t x)) (C.count s x) (C.count t x)))
  :pattern ((C.count (C.intersection s t) x)))))

(assert (forall ((s C) (t C)) (! (= (C.intersection (C.intersection s t) t) (C.intersection s t))
  :pattern ((C.intersection (C.intersection s t) t)))))

(assert (forall ((s C) (t C)) (! (= (C.intersection s (C.intersection s t)) (C.intersection s t))
  :pattern ((C.intersection s (C.intersection s t))))))

(assert (forall ((s C) (t C) (x E)) (!
  (= (C.count (C.difference s t) x) (ite (< (C.count s x) (C.count t x)) 0 (- (C.count s x) (C.count t x))))
  :pattern ((C.count (C.difference s t) x))
  :pattern ((C.difference s t) (C.count s x) (C.count t x)))))

(assert (forall ((s C) (t C)) (! (and
    (= (C.size (C.difference s t)) (- (C.size s) (C.size (C.intersection s t))))
    (= (C.size (C.difference t s)) (- (C.size t) (C.size (C.intersection s t)))))
  :pattern ((C.size (C.difference s t))))))

(assert (forall ((s C) (t C) (x E)) (! (=> (C.subset s t) (<= (C.count s x) (C.count t x)))
  :pattern ((C.subset s t) (C.count s x))
  :pattern ((C.subset s t) (C.count t x)))))

(assert (forall ((s C) (t C)) (!
  (or (C.subset s t) (< (C.count t (C.outsider s t)) (C.count s (C.outsider s t))))
  :pattern ((C.subset s t)))))

(assert (forall ((s C) (t C)) (! (ite (= s t) (C.same s t) (and (not (C.same s t))
    (not (= (C.count s (C.mismatch s t)) (C.count t (C.mismatch s t))))))
  :pattern ((C.same s t)))))
