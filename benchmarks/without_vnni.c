/* Preloaded, this makes an x86-64 Linux process see a processor with AVX2 and nothing newer, so
 * that every library picks the kernels that it would there. Each CPUID traps, and is answered here.
 *
 *     cc -shared -fPIC -o /tmp/without_vnni.so benchmarks/without_vnni.c
 *     LD_PRELOAD=/tmp/without_vnni.so python -m benchmarks ...
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (*(unsigned short *)registers[REG_RIP] != 0xa20f) { /* a real fault */
        signal(number, SIG_DFL);
        return;
    }
    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && subleaf == 0) /* AVX-512 and AMX */
        b &= ~0xdc230000, c &= ~0x00005842, d &= ~0x03c0010c;
    if (leaf == 7 && subleaf == 1) /* AVX-VNNI and later */
        a = b = c = d = 0;
    registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
    if (allow_cpuid(0)) {
        perror("this processor cannot trap CPUID");
        exit(1);
    }
}
