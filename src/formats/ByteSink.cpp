#include "formats/ByteSink.h"

#include <atomic>
#include <filesystem>
#include <mutex>

#include <unistd.h>

#include "base/Error.h"
#include "base/FileSystem.h"
#include "base/PodVector.h"
#include "base/UserFiles.h"

namespace millrace {
namespace {

class DirectSink final : public ByteSink {
public:
    explicit DirectSink(FilePtr file) : file_(std::move(file)) {}

    void write(std::string_view bytes) override { file_->write(bytes); }
    bool isTerminal() const override { return file_->isTerminal(); }

private:
    FilePtr file_;
};

class StringSink final : public ByteSink {
public:
    explicit StringSink(std::string& text) : text_(text) {}

    void write(std::string_view bytes) override { text_ += bytes; }

private:
    std::string& text_;
};

class TeeSink final : public ByteSink {
public:
    TeeSink(ByteSinkPtr first, ByteSinkPtr second) : sinks_{std::move(first), std::move(second)} {}

    void write(std::string_view bytes) override {
        for (const ByteSinkPtr& sink : sinks_) sink->write(bytes);
    }
    void finish() override {
        for (const ByteSinkPtr& sink : sinks_) sink->finish();
    }

private:
    std::array<ByteSinkPtr, 2> sinks_;
};

/// Writes to a hidden file beside the target, which changes only in finish().
class StagedSink final : public ByteSink {
public:
    StagedSink(const std::filesystem::path& target, IfFileExists ifExists) : target_(target), ifExists_(ifExists) {
        static std::atomic<UInt64> counter;
        refuseIfUnwanted();
        files_.createDirectory(target.parent_path());
        staged_ = files_.open(target.parent_path() / fmt::format(".millrace-{}-{}.tmp", getpid(), ++counter),
                              OpenMode::Create);
    }

    ~StagedSink() override {
        std::error_code ignored;
        std::filesystem::remove(staged_->path(), ignored);
    }

    void write(std::string_view bytes) override { staged_->write(bytes); }

    void finish() override {
        // Statements that write to one file take turns.
        static std::array<std::mutex, 64> turns;
        const std::scoped_lock turn(turns.at(std::hash<std::string>()(target_) % turns.size()));
        refuseIfUnwanted();
        const std::optional<FileStatus> existing = files_.status(target_);
        if (existing && ifExists_ == IfFileExists::Append) {
            appendTo(existing->size);
            return;
        }
        if (existing) std::filesystem::permissions(staged_->path(), std::filesystem::status(target_).permissions());
        files_.rename(staged_->path(), target_);
    }

private:
    void refuseIfUnwanted() const {
        if (ifExists_ == IfFileExists::Refuse && files_.status(target_)) {
            fail(ErrorCode::FILE_ALREADY_EXISTS, "The file {} already exists", target_);
        }
    }

    void appendTo(UInt64 originalSize) {
        const FilePtr target = files_.open(target_, OpenMode::Append);
        const size_t size = staged_->size().value_or(0);
        PodVector<char> block(std::min<size_t>(size, 1 << 20));
        try {
            for (size_t offset = 0; offset < size; offset += block.size()) {
                block.resize(std::min(block.size(), size - offset));
                staged_->readAt(offset, block);
                target->write(std::string_view(block));
            }
        } catch (...) {
            target->truncate(originalSize);
            throw;
        }
    }

    FileSystem& files_ = FileSystem::local();
    std::string target_;
    IfFileExists ifExists_;
    FilePtr staged_;
};

}  // namespace

ByteSinkPtr fileSink(const std::string& path, IfFileExists ifExists) {
    checkUserFile(path);
    // A device or a pipe cannot be replaced by renaming.
    if (std::filesystem::is_other(path) || std::filesystem::is_directory(path)) {
        return std::make_shared<DirectSink>(FileSystem::local().open(path, OpenMode::Append));
    }
    const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    return std::make_shared<StagedSink>(target, ifExists);
}

ByteSinkPtr teeSink(ByteSinkPtr first, ByteSinkPtr second) {
    return std::make_shared<TeeSink>(std::move(first), std::move(second));
}

ByteSinkPtr stringSink(std::string& text) { return std::make_shared<StringSink>(text); }

ByteSinkPtr standardOutputSink() { return std::make_shared<DirectSink>(standardOutput()); }

}  // namespace millrace
