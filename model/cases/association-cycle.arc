// An association that retains its owner's owner is a cycle like any other.
expect leak

class Button {
  property helper: strong nonatomic
}

strong button = new Button
button.helper = new Object
associate button.helper, owner, retain = button
