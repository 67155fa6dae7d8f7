// A compiler back end linked with all of LLVM: a 100 MB program that runs a small part of its code.
//
//     driver check|optimise|compile FILE.ll [TRIPLE]
#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *message;

static void require(int succeeded)
{
	if (!succeeded) {
		fprintf(stderr, "driver: %s\n",
			message ? message : "usage: driver check|optimise|compile FILE.ll [TRIPLE]");
		exit(1);
	}
}

static LLVMModuleRef load(const char *path)
{
	LLVMMemoryBufferRef source;
	LLVMModuleRef module;
	require(!LLVMCreateMemoryBufferWithContentsOfFile(path, &source, &message));
	require(!LLVMParseIRInContext(LLVMGetGlobalContext(), source, &module, &message));
	require(!LLVMVerifyModule(module, LLVMReturnStatusAction, &message));
	return module;
}

// The input names the processor that it was made for.
static void forget_processor(LLVMModuleRef module)
{
	static const char *const keys[] = { "target-cpu", "target-features", "tune-cpu" };
	const LLVMAttributeIndex whole_function = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
	for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
		for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++)
			LLVMRemoveStringAttributeAtIndex(function, whole_function, keys[i], (unsigned)strlen(keys[i]));
}

static LLVMTargetMachineRef machine_for(const char *triple)
{
	LLVMInitializeAllTargetInfos();
	LLVMInitializeAllTargets();
	LLVMInitializeAllTargetMCs();
	LLVMInitializeAllAsmPrinters();
	LLVMTargetRef target;
	require(!LLVMGetTargetFromTriple(triple, &target, &message));
	return LLVMCreateTargetMachineWithOptions(target, triple, LLVMCreateTargetMachineOptions());
}

int main(int argc, char **argv)
{
	require(argc == 3 || argc == 4);
	LLVMModuleRef module = load(argv[2]);
	if (strcmp(argv[1], "check") == 0)
		return 0;

	forget_processor(module);
	LLVMTargetMachineRef machine = machine_for(argc == 4 ? argv[3] : LLVMGetTarget(module));
	LLVMErrorRef error = LLVMRunPasses(module, "default<O2>", machine, LLVMCreatePassBuilderOptions());
	message = error ? LLVMGetErrorMessage(error) : NULL;
	require(!error);
	if (strcmp(argv[1], "optimise") == 0)
		return fputs(LLVMPrintModuleToString(module), stdout) < 0;

	LLVMMemoryBufferRef object;
	require(strcmp(argv[1], "compile") == 0);
	require(!LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object));
	return fwrite(LLVMGetBufferStart(object), LLVMGetBufferSize(object), 1, stdout) != 1;
}
