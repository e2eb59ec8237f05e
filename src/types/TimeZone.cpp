#include "types/TimeZone.h"

#include <filesystem>
#include <map>
#include <mutex>
#include <numeric>

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include "base/Error.h"
#include "base/Installation.h"
#include "base/Settings.h"
#include "types/DataType.h"

namespace millrace {
namespace {

constexpr Int64 kTableEnd = Int64{kLastDate32 + 1} * kSecondsPerDay;
constexpr std::string_view kFixedPrefix = "Fixed/UTC";

/// What Abseil knows a zone as: its file in the tzdata that is installed with Abseil, so that results do not depend
/// on the machine's own.
std::string sourceOf(std::string_view name) {
    if (name == "UTC" || name.starts_with(kFixedPrefix)) return std::string(name);
    if (name.empty() || name.starts_with('/') || name.contains('.') || name.contains('\0')) {
        fail(ErrorCode::BAD_ARGUMENTS, "Cannot load time zone '{}'", name);
    }
    return dependencyFolder() / "share/zoneinfo" / name;
}

std::string systemZoneName() {
    constexpr std::string_view kFolder = "zoneinfo/";
    const char* variable = std::getenv("TZ");
    std::error_code absent;
    std::string name =
        variable != nullptr ? variable : std::filesystem::read_symlink("/etc/localtime", absent).string();
    if (name.starts_with(':')) name.erase(0, 1);
    if (name.starts_with('/') && !name.contains(kFolder)) name = std::filesystem::read_symlink(name, absent);
    if (const size_t at = name.rfind(kFolder); at != std::string::npos) name.erase(0, at + kFolder.size());
    return name.empty() ? "UTC" : name;
}

}  // namespace

TimeZone::TimeZone(std::string name, std::string source) : name_(std::move(name)), source_(std::move(source)) {
    absl::TimeZone zone;
    if (!absl::LoadTimeZone(source_, &zone)) fail(ErrorCode::BAD_ARGUMENTS, "Cannot load time zone '{}'", name_);

    // No zone changed its offset before 1800.
    absl::Time time = absl::FromUnixSeconds(Int64{startOfYear(1800)} * kSecondsPerDay);
    constexpr Int64 kLastSlotEnd = kTableEnd + (Int64{1} << kSlotBits);
    absl::TimeZone::CivilTransition transition;
    while (true) {
        const Int32 offset = zone.At(time).offset;
        const bool last = absl::ToUnixSeconds(time) >= kLastSlotEnd || !zone.NextTransition(time, &transition);
        if (!last) time = zone.At(transition.to).trans;
        periods_.push_back({.end = last ? INT64_MAX : absl::ToUnixSeconds(time), .offset = offset});
        if (periods_.back().end > 0) offsetDivisor_ = std::gcd(offsetDivisor_, offset);
        if (last) break;
    }
    if (isFixed()) return;

    UInt16 period = 0;
    for (Int64 instant = kTableStart; instant < kTableEnd; instant += Int64{1} << kSlotBits) {
        while (instant >= periods_[period].end) ++period;
        slots_.push_back(period);
    }
}

const TimeZone& TimeZone::named(std::string_view name) {
    static std::mutex mutex;
    static std::map<std::string, TimeZone, std::less<>> zones;
    const std::scoped_lock lock(mutex);
    if (const auto found = zones.find(name); found != zones.end()) return found->second;
    return zones.emplace(name, TimeZone(std::string(name), sourceOf(name))).first->second;
}

const TimeZone& TimeZone::utc() {
    static const TimeZone& zone = named("UTC");
    return zone;
}

const TimeZone& TimeZone::system() {
    static const TimeZone& zone = named(systemZoneName());
    return zone;
}

const TimeZone& TimeZone::session(const Settings& settings) {
    const std::string name = settings.text("session_timezone");
    return name.empty() ? system() : named(name);
}

const TimeZone& TimeZone::of(const DataType& type, const TimeZone& otherwise) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): no zone is a temporary.
    return type.zoneName().empty() ? otherwise : named(type.zoneName());
}

Int32 TimeZone::offsetOutsideTable(Int64 instant) const {
    absl::TimeZone zone;
    absl::LoadTimeZone(source_, &zone);
    return zone.At(absl::FromUnixSeconds(instant)).offset;
}

Int64 TimeZone::findInstant(Int64 local) const {
    const Int32 before = offsetAt(local - kSecondsPerDay);
    if (offsetAt(local - before) == before) return local - before;
    return local - offsetAt(local - before);
}

Int64 TimeZone::startOfDay(Int32 day) const {
    const Int64 midnight = Int64{day} * kSecondsPerDay;
    const Int64 instant = toInstant(midnight);
    // Where midnight was skipped, the day starts when the clocks would have shown it.
    return midnight - offsetAt(instant);
}

}  // namespace millrace
