// All that the tracer knows about the processor.
#pragma once

#include <elf.h>
#include <linux/audit.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/user.h>

// A register's value, or an address.
typedef unsigned long Word;

#if defined(__x86_64__)

typedef struct user_regs_struct Registers;

#define ARCH_AUDIT AUDIT_ARCH_X86_64
#define ARCH_BREAKPOINT "\xcc"
#define ARCH_BREAKPOINT_CODE SI_KERNEL
#define ARCH_PC_PAST_BREAKPOINT 1
#define ARCH_SYSCALL "\x0f\x05"
#define ARCH_RED_ZONE 128
#define REGISTER_PC(registers) (registers).rip
#define REGISTER_SP(registers) (registers).rsp
#define REGISTER_RESULT(registers) (registers).rax
#define REGISTER_SYSCALL(registers) (registers).orig_rax
#define REGISTER_NEXT_SYSCALL(registers) (registers).rax
#define REGISTER_ARGUMENT0(registers) (registers).rdi
#define REGISTER_ARGUMENT1(registers) (registers).rsi
#define REGISTER_ARGUMENT2(registers) (registers).rdx
#define REGISTER_ARGUMENT3(registers) (registers).r10

#elif defined(__aarch64__)

typedef struct user_regs_struct Registers;

#define ARCH_AUDIT AUDIT_ARCH_AARCH64
#define ARCH_BREAKPOINT "\x00\x00\x20\xd4"
#define ARCH_BREAKPOINT_CODE TRAP_BRKPT
#define ARCH_PC_PAST_BREAKPOINT 0
#define ARCH_SYSCALL "\x01\x00\x00\xd4"
#define ARCH_RED_ZONE 0
#define REGISTER_PC(registers) (registers).pc
#define REGISTER_SP(registers) (registers).sp
#define REGISTER_RESULT(registers) (registers).regs[0]
#define REGISTER_SYSCALL(registers) (registers).regs[8]
#define REGISTER_NEXT_SYSCALL(registers) (registers).regs[8]
#define REGISTER_ARGUMENT0(registers) (registers).regs[0]
#define REGISTER_ARGUMENT1(registers) (registers).regs[1]
#define REGISTER_ARGUMENT2(registers) (registers).regs[2]
#define REGISTER_ARGUMENT3(registers) (registers).regs[3]

#elif defined(__arm__)

typedef struct user_regs Registers;

#define ARCH_AUDIT AUDIT_ARCH_ARM
#define ARCH_BREAKPOINT "\xf0\x01\xf0\xe7"
#define ARCH_THUMB_BREAKPOINT "\x01\xde"
#define ARCH_BREAKPOINT_CODE TRAP_BRKPT
#define ARCH_PC_PAST_BREAKPOINT 0
#define ARCH_SYSCALL "\x00\xdf" // In Thumb.
#define ARCH_RED_ZONE 0
#define REGISTER_PC(registers) (registers).uregs[15]
#define REGISTER_SP(registers) (registers).uregs[13]
#define REGISTER_STATUS(registers) (registers).uregs[16]
#define REGISTER_RESULT(registers) (registers).uregs[0]
#define REGISTER_SYSCALL(registers) (registers).uregs[7]
#define REGISTER_NEXT_SYSCALL(registers) (registers).uregs[7]
#define REGISTER_ARGUMENT0(registers) (registers).uregs[0]
#define REGISTER_ARGUMENT1(registers) (registers).uregs[1]
#define REGISTER_ARGUMENT2(registers) (registers).uregs[2]
#define REGISTER_ARGUMENT3(registers) (registers).uregs[3]

#else
#error "the tracer supports x86-64, arm64 and Arm"
#endif

#define ARCH_SYSCALL_SIZE (sizeof ARCH_SYSCALL - 1)

// An address of code is one more if that is Thumb.
#ifdef __arm__
#define ARCH_THUMB_BIT 1U
#define ARCH_SYS_MMAP SYS_mmap2
#define STATUS_THUMB 0x20UL

static inline uint64_t arch_last_syscall(const Registers *registers)
{
	return REGISTER_PC(*registers) - (REGISTER_STATUS(*registers) & STATUS_THUMB ? 2 - ARCH_THUMB_BIT : 4);
}

static inline void arch_jump(Registers *registers, uint64_t address)
{
	REGISTER_PC(*registers) = (Word)address & ~ARCH_THUMB_BIT;
	REGISTER_STATUS(*registers) =
		(REGISTER_STATUS(*registers) & ~STATUS_THUMB) | (address & ARCH_THUMB_BIT ? STATUS_THUMB : 0);
}
#else
#define ARCH_THUMB_BIT 0U
#define ARCH_THUMB_BREAKPOINT ARCH_BREAKPOINT
#define ARCH_SYS_MMAP SYS_mmap

static inline uint64_t arch_last_syscall(const Registers *registers)
{
	return REGISTER_PC(*registers) - ARCH_SYSCALL_SIZE;
}

static inline void arch_jump(Registers *registers, uint64_t address)
{
	REGISTER_PC(*registers) = address;
}
#endif
