// A running block is not retained, so clearing its only owner frees its captures under it.
expect use-after-free

global strong completion
{
  strong result = new Object
  completion = block { completion = nil; use result }
}
call completion
