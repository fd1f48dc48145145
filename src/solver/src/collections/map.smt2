(declare-fun C.empty () C)
(declare-fun C.update (C E V) C)
(declare-fun C.index (C E) V)
(declare-fun C.keys (C) K)
(declare-fun C.values (C) W)
(declare-fun C.same (C C) Bool)
(declare-fun C.key (C V) E)
(declare-fun C.mismatch (C C) E)

(assert (forall ((m C)) (! (= (= (C.keys m) K.empty) (= m C.empty)) :pattern ((C.keys m)))))

(assert (forall ((m C) (k E) (v V)) (! (and
    (= (C.keys (C.update m k v)) (K.insert (C.keys m) k))
    (= (C.index (C.update m k v) k) v))
  :pattern ((C.update m k v)))))

(assert (forall ((m C) (k E) (v V) (j E)) (! (or (= j k) (= (C.index (C.update m k v) j) (C.index m j)))
  :pattern ((C.index (C.update m k v) j))
  :pattern ((C.update m k v) (C.index m j)))))

(assert (forall ((m C) (v V)) (! (=> (W.contains (C.values m) v)
    (and (K.contains (C.keys m) (C.key m v)) (= (C.index m (C.key m v)) v)))
  :pattern ((W.contains (C.values m) v)))))

; Waits for C.values
(assert (forall ((m C) (k E)) (! (=> (K.contains (C.keys m) k) (W.contains (C.values m) (C.index m k)))
  :pattern ((C.index m k))
  :pattern ((K.contains (C.keys m) k) (C.values m)))))

(assert (forall ((m C) (n C)) (! (ite (= m n) (C.same m n) (and (not (C.same m n))
    (=> (= (K.contains (C.keys m) (C.mismatch m n)) (K.contains (C.keys n) (C.mismatch m n)))
      (and (K.contains (C.keys m) (C.mismatch m n))
        (not (= (C.index m (C.mismatch m n)) (C.index n (C.mismatch m n))))))))
  :pattern ((C.same m n)))))
