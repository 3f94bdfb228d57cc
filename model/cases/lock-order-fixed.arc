// Both threads take the locks in one order, and a lock may be taken again by its holder.
thread { lock a { lock b { } } }
thread { lock a { lock b { lock a { } } } }
