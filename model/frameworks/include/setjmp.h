// Nonlocal jumps.
#pragma once
typedef int jmp_buf[48];
typedef int sigjmp_buf[49];

int setjmp(jmp_buf);
void longjmp(jmp_buf, int) __attribute__((__noreturn__));
int sigsetjmp(sigjmp_buf, int);
void siglongjmp(sigjmp_buf, int) __attribute__((__noreturn__));
