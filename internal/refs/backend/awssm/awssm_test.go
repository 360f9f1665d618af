package awssm_test

import (
	"fmt"
	"testing"

	"github.com/purser-dev/purser/internal/refs/backend/awsapi"
	"github.com/purser-dev/purser/internal/refs/backend/awssm"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

var servers bt.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func TestSecretsByNameAndByARN(t *testing.T) {
	vars := servers.AWS(t)
	create := func(region, fields string) string {
		var created struct{ ARN string }
		if err := vars.With("AWS_REGION", region).CallAWS("secretsmanager", "secretsmanager.CreateSecret", "{"+fields+"}", &created); err != nil {
			t.Fatal(err)
		}
		return created.ARN
	}
	create("eu-west-1", fmt.Sprintf(`"Name": "prod/db", "SecretString": %q`, bt.Document))
	far := create("us-east-2", `"Name": "far", "SecretBinary": "/wA="`)
	store := awssm.New(vars.Export(t), new(awsapi.Login))
	bt.WantGet(t, store, "prod/db", bt.Document)
	bt.WantGet(t, store, far, "\xff\x00")
	bt.WantMissing(t, store, "far", "AWS Secrets Manager has no secret far", "AWS_REGION")
}
