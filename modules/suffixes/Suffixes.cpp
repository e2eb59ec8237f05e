#include <libpsl.h>

#include "functions/scalar/web/Url.h"

namespace millrace {

extern "C" const SuffixTest kIsPublicSuffix = [](const char* name) {
    return psl_is_public_suffix2(psl_builtin(), name, PSL_TYPE_ANY | PSL_TYPE_NO_STAR_RULE) != 0;
};

}  // namespace millrace
