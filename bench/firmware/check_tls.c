// Mbed TLS over lwIP: a client verifies a server's certificate, and each sends the other a stream of bytes.
#include <string.h>

#include "connection.h"
#include "driver.h"
#include "mbedtls/certs.h"
#include "mbedtls/ctr_drbg.h"
#include "mbedtls/ssl.h"

enum { STREAM_SIZE = 20000, CHUNK_SIZE = 1000 };

static struct peer {
  struct end end;
  mbedtls_ssl_config config;
  mbedtls_ssl_context tls;
  mbedtls_x509_crt certificate;
} client, server;

static mbedtls_ctr_drbg_context generator;
static mbedtls_pk_context server_key;

// Not secret, so that every run is the same.
static int seed(void *unused, uint8_t *bytes, size_t size) {
  (void)unused;
  while (size--)
    *bytes++ = next_random();
  return 0;
}

static int send_bytes(void *end, const uint8_t *bytes, size_t size) {
  int sent = connection_send(end, bytes, size);
  return sent ? sent : MBEDTLS_ERR_SSL_WANT_WRITE;
}

static int receive_bytes(void *end, uint8_t *bytes, size_t size) {
  int received = connection_receive(end, bytes, size);
  return received ? received : MBEDTLS_ERR_SSL_WANT_READ;
}

// Lets the network run. Returns the result of a TLS call, or 0 if the call must be made again.
static int progress(int result) {
  connection_poll();
  CHECK(result >= 0 || result == MBEDTLS_ERR_SSL_WANT_READ || result == MBEDTLS_ERR_SSL_WANT_WRITE);
  return result < 0 ? 0 : result;
}

static void set_up(struct peer *peer, int role, const char *certificate, size_t size) {
  mbedtls_ssl_config *config = &peer->config;
  mbedtls_x509_crt_init(&peer->certificate);
  mbedtls_ssl_config_init(config);
  mbedtls_ssl_init(&peer->tls);
  CHECK(mbedtls_x509_crt_parse(&peer->certificate, (const uint8_t *)certificate, size) == 0);
  CHECK(mbedtls_ssl_config_defaults(config, role, MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT) == 0);
  mbedtls_ssl_conf_rng(config, mbedtls_ctr_drbg_random, &generator);
  if (role == MBEDTLS_SSL_IS_SERVER)
    CHECK(mbedtls_ssl_conf_own_cert(config, &peer->certificate, &server_key) == 0);
  else
    mbedtls_ssl_conf_ca_chain(config, &peer->certificate, NULL);
  CHECK(mbedtls_ssl_setup(&peer->tls, config) == 0);
  mbedtls_ssl_set_bio(&peer->tls, &peer->end, send_bytes, receive_bytes, NULL);
}

static void stream(struct peer *from, struct peer *to) {
  for (int done = 0; done < STREAM_SIZE; done += CHUNK_SIZE) {
    uint8_t chunk[CHUNK_SIZE], copy[CHUNK_SIZE];
    seed(NULL, chunk, sizeof chunk);
    for (size_t sent = 0, received = 0; received < sizeof chunk;) {
      if (sent < sizeof chunk)
        sent += progress(mbedtls_ssl_write(&from->tls, chunk + sent, sizeof chunk - sent));
      received += progress(mbedtls_ssl_read(&to->tls, copy + received, sizeof copy - received));
    }
    CHECK(!memcmp(chunk, copy, sizeof chunk));
  }
}

void check_tls(void) {
  mbedtls_ctr_drbg_init(&generator);
  mbedtls_pk_init(&server_key);
  CHECK(mbedtls_ctr_drbg_seed(&generator, seed, NULL, NULL, 0) == 0);
  // The library's own test key and certificates.
  const uint8_t *key = (const uint8_t *)mbedtls_test_srv_key_ec;
  CHECK(mbedtls_pk_parse_key(&server_key, key, mbedtls_test_srv_key_ec_len, NULL, 0) == 0);
  set_up(&server, MBEDTLS_SSL_IS_SERVER, mbedtls_test_srv_crt_ec, mbedtls_test_srv_crt_ec_len);
  set_up(&client, MBEDTLS_SSL_IS_CLIENT, mbedtls_test_ca_crt_ec, mbedtls_test_ca_crt_ec_len);
  CHECK(mbedtls_ssl_set_hostname(&client.tls, "localhost") == 0);

  connection_open(&client.end, &server.end);
  while (client.tls.state != MBEDTLS_SSL_HANDSHAKE_OVER || server.tls.state != MBEDTLS_SSL_HANDSHAKE_OVER) {
    progress(mbedtls_ssl_handshake(&client.tls));
    progress(mbedtls_ssl_handshake(&server.tls));
  }
  CHECK(mbedtls_ssl_get_verify_result(&client.tls) == 0);
  stream(&client, &server);
  stream(&server, &client);
  connection_close(&client.end, &server.end);
}
