// Package validate checks parameters and Kubernetes objects against JSON Schemas. Its messages hold no values.
package validate
