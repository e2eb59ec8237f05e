#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace millrace {

/// Where a format writes. It has no buffer of its own: writers hand over a chunk's bytes at a time.
class ByteSink {
public:
    virtual ~ByteSink() = default;
    virtual void write(std::string_view bytes) = 0;
    /// Call it once, when all went well. A sink that is destroyed without it undoes what it can.
    virtual void finish() {}
    virtual bool isTerminal() const { return false; }
};

using ByteSinkPtr = std::shared_ptr<ByteSink>;

enum class IfFileExists : unsigned char { Refuse, Replace, Append };

/// The file is as it was, or absent, until finish() succeeds.
ByteSinkPtr fileSink(const std::string& path, IfFileExists ifExists);
/// Writes to both.
ByteSinkPtr teeSink(ByteSinkPtr first, ByteSinkPtr second);
/// Appends to `text`, which must outlive the sink.
ByteSinkPtr stringSink(std::string& text);
ByteSinkPtr standardOutputSink();

}  // namespace millrace
