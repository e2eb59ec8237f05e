#pragma once

#include <filesystem>

namespace millrace {

/// The folder that has Millrace's bin/ and lib/, wherever it was moved to.
const std::filesystem::path& installationFolder();

/// The folder that has the libraries Millrace uses, with their share/zoneinfo, share/terminfo and ssl/cacert.pem: a
/// conda environment, or an unpacked archive. The paths that those libraries were built with hold only in the first.
const std::filesystem::path& dependencyFolder();

/// The file of certificate authorities that TLS clients trust: $SSL_CERT_FILE, or else that folder's.
std::string certificateAuthorities();

}  // namespace millrace
