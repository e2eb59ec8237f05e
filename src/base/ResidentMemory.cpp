#include "base/ResidentMemory.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <mutex>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "base/Error.h"
#include "base/FileSystem.h"
#include "base/MemoryAccount.h"

namespace millrace {
namespace {

/// A thread looks again once it has allocated this part of the limit.
constexpr size_t kChecksPerLimit = 128;
/// What a charge counts for at least, since one of no bytes stands for many small allocations.
constexpr size_t kLeastVolume = 16 << 10;

std::atomic<void (*)()> trimAllocator = nullptr;
std::mutex reconciling;
/// What has been added to the process's account.
std::atomic<Int64> surcharge = 0;
thread_local size_t volume = 0;

/// The start of one of the kernel's files, or nothing if it cannot be read.
std::string readKernelFile(const std::string& path) {
    if (::access(path.c_str(), R_OK) != 0) return {};
    std::string text(4096, '\0');
    text.resize(FileSystem::local().open(path, OpenMode::Read)->read(text));
    return text;
}

/// Without the pages of files, which the system can drop.
Int64 residentBytes() {
    static const int statm = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    std::array<char, 128> text{};
    const char* end = text.data() + std::max<ssize_t>(0, ::pread(statm, text.data(), text.size() - 1, 0));
    // All pages, those that are resident, and those among them that belong to files.
    std::array<Int64, 3> pages{};
    const char* at = text.data();
    for (Int64& count : pages) at = std::min(end, std::from_chars(at, end, count).ptr + 1);
    return (pages[1] - pages[2]) * ::sysconf(_SC_PAGESIZE);
}

}  // namespace

void watchResidentMemory(void (*trim)()) { trimAllocator = trim; }

size_t reconcileResidentMemory(size_t chargedBytes) {
    MemoryAccount& account = *MemoryAccount::process();
    const size_t limit = account.limit();
    volume += std::max(chargedBytes, kLeastVolume);
    if (limit == 0 || (volume < limit / kChecksPerLimit && account.used() <= limit + (limit / 8)) || !trimAllocator)
        return surcharge;
    volume = 0;

    const std::scoped_lock lock(reconciling);
    // The new bytes are charged, and not yet resident.
    const auto expected = [&] { return residentBytes() + static_cast<Int64>(chargedBytes); };
    Int64 excess = 0;
    // The margin is for the program's code, and for what threads allocate between two looks.
    if (std::cmp_greater(expected(), limit - (limit / 16))) {
        trimAllocator.load()();
        const Int64 accounted = static_cast<Int64>(account.used()) - surcharge;
        excess = std::max<Int64>(0, expected() - accounted - static_cast<Int64>(limit / 8));
    }
    account.adjust(excess - surcharge.exchange(excess));
    return excess;
}

size_t availableMemory() {
    size_t least = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
    const std::string groups = "\n" + readKernelFile("/proc/self/cgroup");
    const auto lowerTo = [&](std::string_view marker, std::string_view root, std::string_view file) {
        const size_t at = groups.find(marker);
        if (at == std::string::npos) return;
        std::string_view group = std::string_view(groups).substr(at + marker.size());
        group = group.substr(0, group.find('\n'));
        if (group == "/") group = {};
        for (;; group = group.substr(0, group.rfind('/'))) {
            const std::string text = readKernelFile(fmt::format("{}{}/{}", root, group, file));
            size_t limit = least;
            std::from_chars(text.data(), text.data() + text.size(), limit);
            least = std::min(least, limit);
            if (!group.contains('/')) return;
        }
    };
    lowerTo("\n0::", "/sys/fs/cgroup", "memory.max");
    lowerTo(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    return least;
}

}  // namespace millrace
