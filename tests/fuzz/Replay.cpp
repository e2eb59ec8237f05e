// Runs every target on its seeds and its kept inputs: `fuzz_replay TESTS SANDBOX`, with absolute paths.

#include "Harness.h"

int main(int count, char** arguments) {
    using namespace millrace::fuzz;
    if (count != 3) return 2;
    const std::filesystem::path tests = arguments[1];
    enterSandbox(arguments[2]);
    for (const Target* target : kTargets) {
        const Inputs seeds = target->seeds(tests);
        const auto kept = filesUnder(tests / "fuzz/inputs" / target->name);
        fmt::println(stderr, "{}: {} seeds, {} kept inputs", target->name, seeds.size(), kept.size());
        if (seeds.empty()) return 1;
        for (const std::string& seed : seeds) runInput(*target, seed);
        for (const auto& [path, input] : kept) runInput(*target, input);
    }
}
