// objectAtIndex: throws NSRangeException past the end.
expect uncaught-exception

strong items = array(new Object)
strong value = item(items, 3)
