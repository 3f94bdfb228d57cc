// libdispatch starts more workers while others block, so four blocks can overlap.
expect deadlock

async global block { lock a { lock b { } } }
async global block { lock b { lock c { } } }
async global block { lock c { lock d { } } }
async global block { lock d { lock a { } } }
