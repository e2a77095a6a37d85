// Makes faro the compile layer of an LLJIT or LLLazyJIT. One line changes:
//
//     auto jit = llvm::orc::LLJITBuilder().setCompileFunctionCreator(faro::compiler()).create();
//
// This header is compiled into the host, against the host's LLVM. faro itself links none: it is given
// each module as bitcode, and returns an object, which ORC links as it would its own.

#ifndef FARO_ORC_H
#define FARO_ORC_H

#include <faro.h>

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>

namespace faro {

// What becomes of a module that faro does not support, or on which it meets a bug of its own.
enum class Fallback { Error, LLVM };

// Follows the builder's processor, features and optimisation level. Threads may share it.
class Compiler : public llvm::orc::IRCompileLayer::IRCompiler {
public:
  using Object = llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>;

  Compiler(llvm::orc::JITTargetMachineBuilder machine, Fallback fallback, llvm::CodeGenOptLevel level)
      : IRCompiler(llvm::orc::irManglingOptionsFromTargetOptions(machine.getOptions())),
        triple(machine.getTargetTriple().str()), cpu(machine.getCPU()),
        features(machine.getFeatures().getString()), level(level), fallback(fallback),
        llvmCompiler(std::move(machine)) {}

  Object operator()(llvm::Module &module) override {
    // LLJIT has LLVM emulate these, under other names.
    for (const llvm::GlobalValue &global : module.global_values())
      if (global.isThreadLocal() && getManglingOptions().EmulatedTLS)
        return decline(module, "faro does not emulate the thread-local @" + global.getName());

    llvm::SmallString<0> bitcode;
    llvm::raw_svector_ostream stream(bitcode);
    llvm::WriteBitcodeToFile(module, stream);

    faro_options options = {};
    options.input_name = module.getModuleIdentifier().c_str();
    options.triple = triple.c_str();
    options.cpu = cpu.c_str();
    options.features = features.c_str();
    options.unoptimized = level == llvm::CodeGenOptLevel::None;
    faro_output *output;
    std::unique_ptr<faro_error, void (*)(faro_error *)> error(
        faro_compile(bitcode.data(), bitcode.size(), &options, &output), faro_error_free);
    if (error && faro_error_get_kind(error.get()) == FARO_ERROR_INVALID)
      return llvm::createStringError(llvm::Twine(faro_error_message(error.get())));
    if (error)
      return decline(module, faro_error_message(error.get()));

    llvm::StringRef bytes(faro_output_data(output), faro_output_size(output));
    auto object = llvm::MemoryBuffer::getMemBufferCopy(bytes, module.getModuleIdentifier() + "-faro");
    faro_output_free(output);
    return Object(std::move(object));
  }

private:
  Object decline(llvm::Module &module, const llvm::Twine &reason) {
    return fallback == Fallback::LLVM ? llvmCompiler(module) : Object(llvm::createStringError(reason));
  }

  std::string triple, cpu, features;
  llvm::CodeGenOptLevel level;
  Fallback fallback;
  llvm::orc::ConcurrentIRCompiler llvmCompiler;
};

// The argument for setCompileFunctionCreator.
inline llvm::orc::LLJITBuilderState::CompileFunctionCreator compiler(Fallback fallback = Fallback::Error) {
  using Made = llvm::Expected<std::unique_ptr<llvm::orc::IRCompileLayer::IRCompiler>>;
  return [fallback](llvm::orc::JITTargetMachineBuilder machine) -> Made {
    // A builder tells its level only through the target machine that it makes.
    auto target = machine.createTargetMachine();
    if (!target)
      return target.takeError();
    return std::make_unique<Compiler>(std::move(machine), fallback, (*target)->getOptLevel());
  };
}

} // namespace faro

#endif
