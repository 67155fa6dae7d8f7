// A C and C++ compiler linked with all of clang and LLVM. It takes clang's options, and prints one file's assembly.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/Utils.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/TargetSelect.h>

// Debian's clang expects Polly, but has no static build of it.
// NOLINTNEXTLINE(misc-use-internal-linkage)
llvm::PassPluginLibraryInfo getPollyPluginInfo()
{
	return { LLVM_PLUGIN_API_VERSION, "no Polly", "", [](llvm::PassBuilder &) {} };
}

int main(int argc, char **argv)
{
	llvm::InitializeAllTargets();
	llvm::InitializeAllTargetMCs();
	llvm::InitializeAllAsmPrinters();
	llvm::InitializeAllAsmParsers();

	std::vector<const char *> arguments{ "clang", "-resource-dir", RESOURCE_DIR };
	arguments.insert(arguments.end(), argv + 1, argv + argc);
	const std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(arguments);
	if (!invocation)
		return 1;
	invocation->getFrontendOpts().ProgramAction = clang::frontend::EmitAssembly;
	invocation->getFrontendOpts().OutputFile = "-";
	clang::CompilerInstance compiler;
	compiler.setInvocation(invocation);
	compiler.createDiagnostics();
	return clang::ExecuteCompilerInvocation(&compiler) ? 0 : 1;
}
