// variants: CLEAN HEAP_OVERFLOW STACK_OVERFLOW GLOBAL_UNDERFLOW FAR_OVERFLOW LITERAL_OVERFLOW LITERAL_WRITE USE_AFTER_FREE DOUBLE_FREE INTERIOR_FREE STACK_FREE NULL_FIELD NULL_CALL UNINITIALIZED AFTER_RETURN AFTER_SCOPE DIVISION LEAK
// expect(HEAP_OVERFLOW): out-of-bounds
// message(HEAP_OVERFLOW): a write of 4 bytes at offset 12 is outside memory#1, which has 12
// expect(STACK_OVERFLOW): out-of-bounds
// message(STACK_OVERFLOW): outside `local`
// expect(GLOBAL_UNDERFLOW): out-of-bounds
// message(GLOBAL_UNDERFLOW): at offset -4 is outside `global`
// expect(FAR_OVERFLOW): out-of-bounds
// expect(LITERAL_OVERFLOW): out-of-bounds
// expect(LITERAL_WRITE): crash
// expect(USE_AFTER_FREE): use-after-free
// expect(DOUBLE_FREE): bad-free
// expect(INTERIOR_FREE): bad-free
// expect(STACK_FREE): bad-free
// expect(NULL_FIELD): null-dereference
// expect(NULL_CALL): null-dereference
// expect(UNINITIALIZED): wild-pointer
// expect(AFTER_RETURN): use-after-scope
// expect(AFTER_SCOPE): use-after-scope
// message(AFTER_SCOPE): `inner`
// expect(DIVISION): crash
// expect(LEAK): leak
// message(LEAK): memory#1 is never freed
#include <assert.h>
#include <stdlib.h>

struct Node {
    struct Node *next;
    int value;
};

static int global[3];
static struct Node *list;

static int *return_local(void) {
    int value = 1, *address = &value;
    return address;
}

int main(void) {
    int local[3] = {1, 2, 3}, zero = 0, three = 3;
    int *heap = malloc(3 * sizeof(int)); // fault(LEAK)
    char *literal = "abc";
    list = malloc(sizeof(struct Node));
    heap[2] = global[2] = local[2];
    assert(heap[2] == 3 && literal[three] == 0);
#if HEAP_OVERFLOW
    heap[three] = 0; // fault
#elif STACK_OVERFLOW
    zero = local[three]; // fault
#elif GLOBAL_UNDERFLOW
    zero = global[zero - 1]; // fault
#elif FAR_OVERFLOW
    zero = heap[three << 10]; // fault
#elif LITERAL_OVERFLOW
    zero = literal[three + 1]; // fault
#elif LITERAL_WRITE
    literal[0] = 'x'; // fault
#elif USE_AFTER_FREE
    free(heap);
    zero = heap[0]; // fault
#elif DOUBLE_FREE
    free(heap);
#elif INTERIOR_FREE
    heap++;
#elif STACK_FREE
    heap = local;
#elif NULL_FIELD
    list->next = NULL;
    zero = list->next->value; // fault
#elif NULL_CALL
    void (*function)(void) = NULL;
    function(); // fault
#elif UNINITIALIZED
    zero = list->next->value; // fault
#elif AFTER_RETURN
    zero = *return_local(); // fault
#elif AFTER_SCOPE
    int *outer;
    {
        int inner = 1;
        outer = &inner;
    }
    zero = *outer; // fault
#elif DIVISION
    zero = three / zero; // fault
#elif LEAK
    heap = NULL;
#endif
    free(heap); // fault
    return zero;
}
