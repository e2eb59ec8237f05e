// libFuzzer's entry points: `fuzzer --target=NAME --tests=FOLDER --sandbox=FOLDER CORPUS [libFuzzer's flags]`.
// The paths are absolute. An empty corpus is first given the target's seeds.

#include "Harness.h"
#include "base/FileSystem.h"

namespace millrace::fuzz {
namespace {

const Target* chosen = nullptr;

void initialize(std::span<char*> arguments) {
    const auto option = [&](size_t position, std::string_view prefix) {
        const std::string_view argument = position < arguments.size() ? arguments[position] : "";
        if (!argument.starts_with(prefix))
            fail(ErrorCode::BAD_ARGUMENTS, "Argument {} must be {}...", position, prefix);
        return argument.substr(prefix.size());
    };
    const std::string_view name = option(1, "--target=");
    const auto* found = std::ranges::find(kTargets, name, &Target::name);
    if (found == kTargets.end()) fail(ErrorCode::BAD_ARGUMENTS, "There is no target {}", name);
    chosen = *found;
    const std::filesystem::path tests = option(2, "--tests=");
    enterSandbox(option(3, "--sandbox="));

    const std::filesystem::path corpus = option(4, "");
    if (!is_directory(corpus) || !is_empty(corpus)) return;
    Inputs seeds = chosen->seeds(tests);
    for (const auto& [path, input] : filesUnder(tests / "fuzz/inputs" / name)) seeds.push_back(input);
    for (size_t i = 0; i < seeds.size(); ++i)
        FileSystem::local().open(corpus / fmt::format("seed-{}", i), OpenMode::Create)->write(seeds[i]);
}

}  // namespace
}  // namespace millrace::fuzz

// NOLINTBEGIN(readability-identifier-naming)

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    millrace::fuzz::initialize({*arguments, static_cast<size_t>(*count)});
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
    millrace::fuzz::runInput(*millrace::fuzz::chosen, {bytes, size});
    return 0;
}

// NOLINTEND(readability-identifier-naming)
