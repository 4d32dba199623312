// Mbed TLS's primitives, against what OpenSSL computes from the same text and the key 00 01 02 ... 1f.
#include <stdio.h>
#include <string.h>

#include "driver.h"
#include "mbedtls/cipher.h"
#include "mbedtls/ecp.h"
#include "mbedtls/md.h"
#include "mbedtls/memory_buffer_alloc.h"

static const uint8_t text[] = "Whittle it down to what matters, and not one byte further than that.";
enum { TEXT_SIZE = sizeof text - 1, NONCE_SIZE = 12, TAG_SIZE = 16 };

static uint8_t key[32];

void prepare_crypto(void) {
  static uint8_t heap[64 << 10];
  mbedtls_memory_buffer_alloc_init(heap, sizeof heap);
  for (size_t at = 0; at < sizeof key; at++)
    key[at] = at;
}

static int ends_with(const uint8_t *bytes, size_t size, const char *expected) {
  char hex[2 * 128 + 1];
  for (size_t at = 0; at < size; at++)
    snprintf(hex + 2 * at, 3, "%02x", bytes[at]);
  return 2 * size >= strlen(expected) && !strcmp(hex + 2 * size - strlen(expected), expected);
}

static void check_hmac(mbedtls_md_type_t type, const char *expected) {
  const mbedtls_md_info_t *hash = mbedtls_md_info_from_type(type);
  uint8_t digest[MBEDTLS_MD_MAX_SIZE];
  CHECK(mbedtls_md_hmac(hash, key, sizeof key, text, TEXT_SIZE, digest) == 0);
  CHECK(ends_with(digest, mbedtls_md_get_size(hash), expected));
}

// The nonce is the start of the key.
static void check_cipher(mbedtls_cipher_type_t type, const char *expected_end) {
  mbedtls_cipher_context_t cipher;
  uint8_t sealed[TEXT_SIZE + TAG_SIZE], opened[TEXT_SIZE];
  size_t size;
  mbedtls_cipher_init(&cipher);
  CHECK(mbedtls_cipher_setup(&cipher, mbedtls_cipher_info_from_type(type)) == 0);
  CHECK(mbedtls_cipher_setkey(&cipher, key, 8 * sizeof key, MBEDTLS_ENCRYPT) == 0);
  CHECK(mbedtls_cipher_auth_encrypt_ext(&cipher, key, NONCE_SIZE, NULL, 0, text, TEXT_SIZE, sealed, sizeof sealed,
                                        &size, TAG_SIZE) == 0);
  CHECK(ends_with(sealed, size, expected_end));
  for (int is_forged = 0; is_forged < 2; is_forged++) {
    sealed[0] ^= is_forged;
    int error = mbedtls_cipher_auth_decrypt_ext(&cipher, key, NONCE_SIZE, NULL, 0, sealed, sizeof sealed, opened,
                                                sizeof opened, &size, TAG_SIZE);
    CHECK(is_forged ? error == MBEDTLS_ERR_CIPHER_AUTH_FAILED : !error && !memcmp(opened, text, TEXT_SIZE));
  }
  mbedtls_cipher_free(&cipher);
}

static void check_public_key(const char *expected) {
  mbedtls_ecp_keypair pair;
  uint8_t point[33];
  size_t size;
  mbedtls_ecp_keypair_init(&pair);
  CHECK(mbedtls_ecp_read_key(MBEDTLS_ECP_DP_SECP256R1, &pair, key, sizeof key) == 0);
  CHECK(mbedtls_ecp_mul(&pair.grp, &pair.Q, &pair.d, &pair.grp.G, NULL, NULL) == 0);
  CHECK(mbedtls_ecp_point_write_binary(&pair.grp, &pair.Q, MBEDTLS_ECP_PF_COMPRESSED, &size, point, sizeof point) == 0);
  CHECK(ends_with(point, size, expected));
  mbedtls_ecp_keypair_free(&pair);
}

void check_crypto(void) {
  check_hmac(MBEDTLS_MD_SHA1, "61b2401dd5b1dff9bce4e992645b7cf609788393");
  check_hmac(MBEDTLS_MD_SHA256, "b7e92fc674e21778c25d7d02c173b9b3689fb276799bf24ef111f7ae3fe733d4");
  check_hmac(MBEDTLS_MD_SHA512, "1556c5a8ef0e566ec207cfbbbb32b229f088227f8d762c3fe187388851a85fda"
                                "3dad30dbe8c09f27d13920f85c9ec44d79df814a8c182f9a86c477aad1068042");
  check_cipher(MBEDTLS_CIPHER_AES_256_GCM, "985db25480dd867a74e0f7867085907d040f0939");
  check_cipher(MBEDTLS_CIPHER_AES_256_CCM, "40abbbe20697572c6ed0ae50330bfa76f6070179");
  check_cipher(MBEDTLS_CIPHER_CHACHA20_POLY1305, "1119c8e3b2ec6409812148de61ef22549c76a9d1");
  check_public_key("027a593180860c4037c83c12749845c8ee1424dd297fadcb895e358255d2c7d2b2");
}
