#include "shared/rpc/tls.h"

#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/ssl.h>

#include <array>

#include "shared/base/error.h"

namespace sidekey {
namespace {

// Sent in the clear, and mixed into the key so that the token keys nothing else by accident.
constexpr std::string_view key_name = "sidekey rpc";
constexpr const char* cipher_name = "TLS_AES_128_GCM_SHA256";
constexpr std::array<unsigned char, 2> cipher_id{0x13, 0x01};

const unsigned char* as_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// OpenSSL takes an external key in the form of a session to resume.
SSL_SESSION* session_from_token(SSL* ssl) {
  const auto* token = static_cast<const Token*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)));
  std::array<unsigned char, 32> key{};
  SSL_SESSION* session = SSL_SESSION_new();
  invariant(session != nullptr &&
                HMAC(EVP_sha256(), token->secret.data(), static_cast<int>(token->secret.size()),
                     as_bytes(key_name), key_name.size(), key.data(), nullptr) != nullptr &&
                SSL_SESSION_set1_master_key(session, key.data(), key.size()) == 1 &&
                SSL_SESSION_set_cipher(session, SSL_CIPHER_find(ssl, cipher_id.data())) == 1 &&
                SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION) == 1,
            "OpenSSL takes a key");
  return session;
}

int offer_key(SSL* ssl, const EVP_MD* /*digest*/, const unsigned char** name, size_t* name_size,
              SSL_SESSION** session) {
  *name = as_bytes(key_name);
  *name_size = key_name.size();
  *session = session_from_token(ssl);
  return 1;
}

int find_key(SSL* ssl, const unsigned char* name, size_t name_size, SSL_SESSION** session) {
  const bool ours = std::string_view(reinterpret_cast<const char*>(name), name_size) == key_name;
  *session = ours ? session_from_token(ssl) : nullptr;
  return 1;
}

}  // namespace

TlsContext::TlsContext(Token token)
    : token_(std::move(token)), context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  if (context == nullptr || SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) != 1 ||
      SSL_CTX_set_ciphersuites(context, cipher_name) != 1)
    refuse("this OpenSSL is not set up for TLS 1.3 with {}", cipher_name);
  SSL_CTX_set_app_data(context, &token_);
  SSL_CTX_set_psk_use_session_callback(context, offer_key);
  SSL_CTX_set_psk_find_session_callback(context, find_key);
  // A server may ignore the key and show a certificate. No authority is trusted, so that fails.
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_clear_options(context, SSL_OP_ALLOW_NO_DHE_KEX);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
}

Tls::Tls(const TlsContext& context, Side side)
    : context_(context), session_(SSL_new(context.context_.get()), SSL_free) {
  invariant(session_ != nullptr, "OpenSSL has memory");
  SSL_set_bio(session_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (side == Side::client) {
    SSL_set_connect_state(session_.get());
  } else {
    // Having no certificate, a server finishes only with a client that has the key.
    SSL_set_verify(session_.get(), SSL_VERIFY_NONE, nullptr);
    SSL_set_accept_state(session_.get());
  }
}

bool Tls::established() const { return established_; }

void Tls::fail_with_cause() const {
  const unsigned long error = ERR_peek_error();
  const char* text = ERR_reason_error_string(error);
  const std::string_view cause = text == nullptr ? "closed" : text;
  if (established_) fail(ErrorKind::unavailable, "TLS: {}", cause);
  switch (ERR_GET_REASON(error)) {
    case SSL_R_BINDER_DOES_NOT_VERIFY:
    // OpenSSL's releases answer a wrong key with one alert or the other.
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
    case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
      refuse("has another token than the one in {}", context_.token_.origin);
    default: refuse("does not speak sidekey's protocol (TLS: {})", cause);
  }
}

void Tls::decrypt(std::string_view received, std::string& plain) {
  SSL* ssl = session_.get();
  ERR_clear_error();
  BIO_write(SSL_get_rbio(ssl), received.data(), static_cast<int>(received.size()));
  int outcome = 1;
  if (!established_) {
    outcome = SSL_do_handshake(ssl);
    if (outcome == 1 && SSL_session_reused(ssl) != 1) refuse("did not use the token");
    established_ = outcome == 1;
  }
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  while (outcome > 0 && (outcome = SSL_read(ssl, record.data(), record.size())) > 0)
    plain.append(record.data(), outcome);
  if (SSL_get_error(ssl, outcome) != SSL_ERROR_WANT_READ) fail_with_cause();
}

void Tls::encrypt(std::string_view plain) {
  // A write fails only after decrypt() has failed, and that has already ended the connection.
  if (SSL_write(session_.get(), plain.data(), static_cast<int>(plain.size())) <= 0)
    ERR_clear_error();
}

std::string Tls::take_output() {
  BIO* out = SSL_get_wbio(session_.get());
  std::string bytes(BIO_ctrl_pending(out), '\0');
  BIO_read(out, bytes.data(), static_cast<int>(bytes.size()));
  return bytes;
}

}  // namespace sidekey
