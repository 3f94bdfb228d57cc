// The caller holds the block in a local while it runs.
global strong completion
{
  strong result = new Object
  completion = block { completion = nil; use result }
}
strong running = completion
call running
