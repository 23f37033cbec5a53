// When a connection must be encrypted. A server that has once answered with TLS is never greeted in the clear again,
// or whoever took its place on the network would get the patient's data by not offering TLS.
#pragma once

#include "io/pacs/server.hpp"

namespace tessera::pacs {

/// Whether its settings ask for TLS or name a certificate, or its host and port have answered with TLS before. Only
/// `Tls::off` overrules those. After any successful call this is also whether that was encrypted.
bool uses_tls(const Server& server);

/// Whether its host and port have answered with TLS before.
bool has_answered_with_tls(const Server& server);

/// Notes that they have, for all later runs if the user's settings can be written, and else for this one.
void note_answer_with_tls(const Server& server);

/// What to tell the user after a connection for which `uses_tls` does not hold.
inline constexpr const char* unencrypted_notice =
    "The connection is not encrypted, so patients' data crosses the network in the clear.";

}  // namespace tessera::pacs
