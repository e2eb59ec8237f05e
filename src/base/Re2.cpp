#include "base/Re2.h"

#include "base/Module.h"

namespace millrace {

Re2::Re2(std::string_view pattern, Options options) {
    static const auto compile = moduleExport<Compiler>("re2", "kCompileRe2");
    program_ = compile(pattern, options);
}

}  // namespace millrace
