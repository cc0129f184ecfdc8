/* A key exchange on $curve, over the serial port at 9600 baud.

   The sketch first tests the library. Then it asks for random bytes and prints its public key, and
   asks for the other side's public key and prints the shared secret.

   It ASKS for random bytes because the board cannot make them. Whoever can guess them has your
   private key, so never take them from random(), analogRead(), micros() or a constant. To try the
   sketch, paste the output of `openssl rand -hex $n`. A product needs a hardware generator, or a
   secret seed of its own that a cryptographic generator renews before each use. */
#include <$library.h>

void printHex(const __FlashStringHelper *label, const uint8_t *bytes, uint8_t size) {
  Serial.print(label);
  for (uint8_t i = 0; i < size; i++) {
    Serial.print(bytes[i] / 16, HEX);
    Serial.print(bytes[i] % 16, HEX);
  }
  Serial.println();
}

// Reads a line of hexadecimal digits, with any spaces or colons. Says whether it had the right size.
bool readHex(uint8_t *bytes, uint8_t size) {
  char c;
  do {
    c = Serial.read();
  } while (!isGraph(c));

  uint8_t digits = 0;
  bool isGood = true;
  do {
    if (isHexadecimalDigit(c) && digits < 2 * size) {
      uint8_t high = digits % 2 ? bytes[digits / 2] : 0;
      bytes[digits++ / 2] = 16 * high + (isDigit(c) ? c - '0' : toLowerCase(c) - 'a' + 10);
    } else if (c != ' ' && c != ':') {
      isGood = false;
    }
  } while (Serial.readBytes(&c, 1) && c != '\n' && c != '\r');
  return isGood && digits == 2 * size;
}

void askFor(const __FlashStringHelper *what, uint8_t *bytes, uint8_t size) {
  do {
    Serial.print(F("Send "));
    Serial.print(what);
    Serial.print(F(", as "));
    Serial.print(2 * size);
    Serial.println(F(" hexadecimal digits."));
  } while (!readHex(bytes, size));
}

// An exchange with a known answer. Its keys are 1, 2, 3 and so on: everybody knows them.
bool selfTest() {
  static const uint8_t expected[] PROGMEM = {
$expected
  };
  uint8_t key[${NAME}_PRIVATE_KEY_BYTES], publicKey[${NAME}_PUBLIC_KEY_BYTES];
  uint8_t secret[${NAME}_SHARED_SECRET_BYTES];
  for (uint8_t i = 0; i < sizeof key; i++) key[i] = 1 + i;
  printHex(F("Test key A: "), key, sizeof key);
  if (${name}_key_pair(publicKey, key, key) != 0) return false;
  printHex(F("Test public key A: "), publicKey, sizeof publicKey);

  for (uint8_t i = 0; i < sizeof key; i++) key[i] += sizeof key;
  printHex(F("Test key B: "), key, sizeof key);
  if (${name}_shared_secret(secret, key, publicKey) != 0) return false;
  printHex(F("Test secret: "), secret, sizeof secret);
  return memcmp_P(secret, expected, sizeof secret) == 0;
}

void setup() {
  Serial.begin(9600);
  while (!Serial) {}
  if (!selfTest()) {
    Serial.println(F("Self-test: FAIL"));
    for (;;) {}
  }
  Serial.println(F("Self-test: PASS"));
}

void loop() {
  uint8_t privateKey[${NAME}_PRIVATE_KEY_BYTES], publicKey[${NAME}_PUBLIC_KEY_BYTES];
  uint8_t secret[${NAME}_SHARED_SECRET_BYTES];

  askFor(F("fresh random bytes"), privateKey, ${NAME}_RANDOM_BYTES);
  if (${name}_key_pair(publicKey, privateKey, privateKey) != 0) {
    Serial.println(F("Refused: those bytes make no key."));
    return;
  }
  printHex(F("Public key: "), publicKey, sizeof publicKey);

  askFor(F("the other side's public key"), publicKey, sizeof publicKey);
  if (${name}_shared_secret(secret, privateKey, publicKey) != 0) {
    Serial.println(F("Refused: that is no good public key."));
    return;
  }
  // Only a demonstration prints this. A product derives its keys from it, with HKDF for example.
  printHex(F("Shared secret: "), secret, sizeof secret);
}
