"""OpenSSL as the other side of a key exchange. Keys and secrets are in their standard bytes."""

from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


class X25519Peer:
    def public_key(self, private_key):
        return (
            x25519.X25519PrivateKey.from_private_bytes(private_key).public_key().public_bytes_raw()
        )

    def secret(self, private_key, public_key):
        theirs = x25519.X25519PublicKey.from_public_bytes(public_key)
        return x25519.X25519PrivateKey.from_private_bytes(private_key).exchange(theirs)


class NistPeer:
    def __init__(self, bits):
        self.curve = {192: ec.SECP192R1, 256: ec.SECP256R1}[bits]()

    def _key(self, private_key):
        return ec.derive_private_key(int.from_bytes(private_key), self.curve)

    def public_key(self, private_key):
        key = self._key(private_key).public_key()
        return key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)

    def secret(self, private_key, public_key):
        theirs = ec.EllipticCurvePublicKey.from_encoded_point(self.curve, public_key)
        return self._key(private_key).exchange(ec.ECDH(), theirs)


def peer_of(kernel):
    return X25519Peer() if kernel.contract == "x25519" else NistPeer(kernel.bits)
