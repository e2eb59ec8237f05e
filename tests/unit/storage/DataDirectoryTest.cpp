#include <filesystem>
#include <latch>

#include <gmock/gmock.h>

#include "storage/catalog/DataDirectory.h"

namespace millrace {
namespace {

class MockFile : public File {
public:
    MOCK_METHOD(const std::string&, path, (), (const, override));
    MOCK_METHOD(std::optional<UInt64>, size, (), (const, override));
    MOCK_METHOD(bool, isTerminal, (), (const, override));
    MOCK_METHOD(void, readAt, (UInt64, std::span<char>), (const, override));
    MOCK_METHOD(size_t, read, (std::span<char>), (override));
    MOCK_METHOD(void, writeAt, (UInt64, std::string_view), (override));
    MOCK_METHOD(void, write, (std::string_view), (override));
    MOCK_METHOD(void, truncate, (UInt64), (override));
    MOCK_METHOD(void, startSync, (UInt64, UInt64), (override));
    MOCK_METHOD(void, sync, (), (override));
    MOCK_METHOD(bool, tryLock, (), (override));
};

TEST(DataDirectory, OneFilesSyncDoesNotWaitForAnothers) {
    std::string path = std::filesystem::temp_directory_path() / "millrace-test-XXXXXX";
    ASSERT_NE(::mkdtemp(path.data()), nullptr);
    const auto slow = std::make_shared<MockFile>();
    const auto quick = std::make_shared<MockFile>();
    std::latch slowHasBegun(1);
    std::promise<void> quickIsDone;
    const std::future<void> quickEnd = quickIsDone.get_future();
    EXPECT_CALL(*quick, sync);
    EXPECT_CALL(*slow, sync).WillOnce([&] {
        slowHasBegun.count_down();
        // The deadline only turns a deadlock into a failure.
        EXPECT_EQ(quickEnd.wait_for(std::chrono::minutes(1)), std::future_status::ready);
    });
    {
        DataDirectory directory(FileSystem::local(), path);
        const std::shared_future<void> slowSync = directory.syncAhead(slow);
        slowHasBegun.wait();
        directory.syncAhead(quick).get();
        quickIsDone.set_value();
        slowSync.get();
    }
    std::filesystem::remove_all(path);
}

}  // namespace
}  // namespace millrace
