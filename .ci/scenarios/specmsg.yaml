description: Proofs over lossy links.
extends: specmsg/small
network: {loss: 1%}
expect: null
