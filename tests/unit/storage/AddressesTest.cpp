#include <gtest/gtest.h>

#include "storage/outside/Addresses.h"

namespace millrace {
namespace {

// These only compare text: no socket is opened.
TEST(Addresses, KnowsWhereCloudsKeepCredentials) {
    for (const char* host : {"169.254.169.254", "169.254.170.2", "::ffff:169.254.169.254", "fd00:ec2::254",
                             "100.100.100.200", "Metadata.Google.Internal."})
        EXPECT_TRUE(isMetadataAddress(host)) << host;
    for (const char* host : {"127.0.0.1", "::1", "169.25.4.1", "100.100.100.20", "::ffff:10.0.0.1", "example.com", ""})
        EXPECT_FALSE(isMetadataAddress(host)) << host;
}

}  // namespace
}  // namespace millrace
