// All that the tracer knows about the processor.
#pragma once

#include <elf.h>
#include <linux/audit.h>
#include <signal.h>
#include <stdint.h>
#include <sys/user.h>

typedef struct user_regs_struct Registers;

#if defined(__x86_64__)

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

#else
#error "the tracer supports x86-64 and arm64"
#endif

#define ARCH_BREAKPOINT_SIZE (sizeof ARCH_BREAKPOINT - 1)
#define ARCH_SYSCALL_SIZE (sizeof ARCH_SYSCALL - 1)
