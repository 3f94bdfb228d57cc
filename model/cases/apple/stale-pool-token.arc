// Popping an outer pool closes the inner one, whose token is then stale.
expect bad-pool-pop

manual outer = push_pool()
manual inner = push_pool()
pop_pool outer
pop_pool inner
