layout tiny
expect divergence
fault association-released-by-new-policy
heap quarantine
schedule v1

strong a = new Object
associate a, unread, assign = new Object
associate a, unread, retain = nil
