// An object cannot become a class with other properties.
expect bad-class-change

class Bigger {
  property extra: strong nonatomic
}

set_class new Object, Bigger
