// Structs, pointer chasing and malloc: binary search trees.
#include <stdio.h>
#include <stdlib.h>

typedef struct Node {
    unsigned key, count;
    struct Node *left, *right;
} Node;

static void insert_key(Node **link, unsigned key) {
    while (*link && (*link)->key != key) link = key < (*link)->key ? &(*link)->left : &(*link)->right;
    if (!*link) {
        Node *node = *link = malloc(sizeof(Node));
        node->key = key;
        node->count = 0;
        node->left = node->right = NULL;
    }
    (*link)->count++;
}

static unsigned free_tree(Node *node, unsigned checksum) {
    if (!node) return checksum;
    checksum = free_tree(node->left, checksum) * 31 + node->key * node->count;
    checksum = free_tree(node->right, checksum);
    free(node);
    return checksum;
}

int main(void) {
    unsigned checksum = 0, state = 1;
    for (int round = 0; round < 5; round++) {
        Node *root = NULL;
        for (int index = 0; index < 10000; index++) {
            state = state * 1664525 + 1013904223;
            insert_key(&root, state >> 18);
        }
        checksum = free_tree(root, checksum);
    }
    printf("%u\n", checksum);
}
