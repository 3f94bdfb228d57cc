// A controller owns its table, so a strong delegate closes a cycle (weak-delegate has the fix).
expect leak

class Table {
  property delegate: strong nonatomic
}
class Controller {
  property table: strong nonatomic
}

strong controller = new Controller
controller.table = new Table
controller.table.delegate = controller
