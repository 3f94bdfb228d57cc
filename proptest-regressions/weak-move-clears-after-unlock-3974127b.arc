layout arm64e
expect divergence
fault weak-move-clears-after-unlock
heap quarantine
schedule v1 0.5>1

global weak w = block { }
thread {
  weak v = move_weak(w)
  use v
}
weak u = move_weak(w)
use u
