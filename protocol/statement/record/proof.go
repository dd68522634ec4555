package record

import (
	"bytes"
	"crypto/ed25519"

	"github.com/ChainSafe/go-schnorrkel"
	"github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
	"golang.org/x/crypto/blake2b"

	"github.com/hearsay-sim/hearsay/protocol/scale"
)

// Scheme is a kind of proof (G7).
type Scheme uint8

// The schemes.
const (
	Sr25519 Scheme = iota
	Ed25519
	ECDSA
)

func (s Scheme) String() string { return [...]string{"sr25519", "ed25519", "secp256k1"}[s] }

// Proof is a signature and a public key, of the lengths that its scheme has.
type Proof struct {
	Scheme            Scheme
	Signature, Signer []byte
}

func readProof(r *scale.Reader) *Proof {
	switch scheme := Scheme(r.U8()); scheme {
	case Sr25519, Ed25519:
		return &Proof{scheme, r.Take(64), r.Take(32)}
	case ECDSA:
		return &Proof{scheme, r.Take(65), r.Take(33)}
	}
	r.Fail(ErrUnknownProof)
	return nil
}

// Account returns the signer's account.
func (p *Proof) Account() Account {
	if p.Scheme == ECDSA {
		return blake2b.Sum256(p.Signer)
	}
	return Account(p.Signer)
}

// Verify says whether p signs material.
func (p *Proof) Verify(material []byte) bool {
	switch p.Scheme {
	case Sr25519:
		return p.verifySr25519(material)
	case Ed25519:
		return ed25519.Verify(p.Signer, material, p.Signature)
	default:
		return p.verifyECDSA(material)
	}
}

func (p *Proof) verifySr25519(material []byte) bool {
	var signature schnorrkel.Signature
	key, err := schnorrkel.NewPublicKey([32]byte(p.Signer))
	if err != nil || signature.Decode([64]byte(p.Signature)) != nil {
		return false
	}
	valid, err := key.Verify(&signature, schnorrkel.NewSigningContext([]byte("substrate"), material))
	return valid && err == nil
}

func (p *Proof) verifyECDSA(material []byte) bool {
	const compressedKey = 27 + 4 // how the library wants the recovery id marked, and first
	recovery := p.Signature[64]
	if recovery > 3 {
		return false
	}
	digest := blake2b.Sum256(material)
	key, _, err := ecdsa.RecoverCompact(append([]byte{compressedKey + recovery}, p.Signature[:64]...), digest[:])
	return err == nil && bytes.Equal(key.SerializeCompressed(), p.Signer)
}
