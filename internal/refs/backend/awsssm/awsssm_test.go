package awsssm_test

import (
	"fmt"
	"testing"

	"github.com/purser-dev/purser/internal/refs/backend/awsapi"
	"github.com/purser-dev/purser/internal/refs/backend/awsssm"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
)

var servers bt.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func TestParametersAreDecrypted(t *testing.T) {
	vars := servers.AWS(t)
	for _, name := range []string{"/prod/db", "flat"} {
		if err := vars.CallAWS("ssm", "AmazonSSM.PutParameter", fmt.Sprintf(`{"Name": %q, "Value": %q, "Type": "SecureString"}`, name, bt.Marker), nil); err != nil {
			t.Fatal(err)
		}
	}
	store := awsssm.New(vars.Export(t), new(awsapi.Login))
	for _, name := range []string{"/prod/db", "prod/db", "flat", "/prod/db:1"} {
		bt.WantGet(t, store, name, bt.Marker)
	}
	bt.WantMissing(t, store, "prod/absent", "AWS Parameter Store has no parameter /prod/absent")
}
