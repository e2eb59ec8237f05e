#pragma once

#include "formats/text/RewritingSource.h"

namespace millrace {

/// The source, unless a byte order mark says UTF-16: then the same text as UTF-8, with its mark.
ByteSourcePtr asUtf8(const ByteSourcePtr& source, Access access);
/// The length of the byte order mark that a source of UTF-8 starts with, if any.
size_t byteOrderMarkSize(ByteSource& source);

}  // namespace millrace
