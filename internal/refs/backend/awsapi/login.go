// Package awsapi is what the AWS backends share: one login, the choice of a region, and their requests and errors.
package awsapi

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/term"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
)

const credentialsHint = "check AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"

// A Login is the SDK's default chain, which reads the process's environment. The zero Login is ready.
type Login struct {
	settings once.Map[struct{}, aws.Config]
}

// NewService returns the Service of that name.
func NewService(env backend.Env, name string) *backend.Service {
	return &backend.Service{Env: env, Name: name, Check: "check the network, AWS_REGION and AWS_ENDPOINT_URL", Timeout: backend.DefaultTimeout}
}

// Forget makes the next run log in again.
func (l *Login) Forget() { l.settings.Forget() }

// For returns the settings with which to reach a resource: in its own region if it is an ARN, or else in the user's.
func (l *Login) For(ctx context.Context, resource string) (aws.Config, error) {
	settings, err := l.settings.Get(ctx, struct{}{}, func() (aws.Config, error) { return logIn(ctx) })
	if err != nil {
		return settings, err
	}
	if name, err := arn.Parse(resource); err == nil && name.Region != "" {
		settings.Region = name.Region
	}
	switch {
	case settings.Region == "":
		return settings, diag.Newf("no AWS region is set for %s", resource).WithHint("set AWS_REGION, or name it by its ARN")
	case !smithyhttp.ValidHostLabel(settings.Region):
		return settings, diag.Newf("%q is not an AWS region", settings.Region).WithHint("check the ARN and AWS_REGION")
	}
	return settings, nil
}

func logIn(ctx context.Context) (settings aws.Config, err error) {
	settings, err = config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			o.TokenProvider = askForCode
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = roleClient{client, &settings}
			}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = roleClient{client, &settings}
			}
		}))
	if err != nil {
		return settings, diag.Newf("cannot read the settings for AWS: %w", err).WithHint("check AWS_PROFILE and ~/.aws/config")
	}
	if settings.HTTPClient == nil {
		settings.HTTPClient = awshttp.NewBuildableClient()
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return settings, loginFailure(err)
	}
	return settings, nil
}

// A roleClient completes the SDK's STS client, which is made before AWS_ENDPOINT_URL is read, and has no region if only ARNs name one.
type roleClient struct {
	client   *sts.Client
	settings *aws.Config
}

func (c roleClient) complete(o *sts.Options) {
	o.BaseEndpoint, o.Region = cmp.Or(o.BaseEndpoint, c.settings.BaseEndpoint), cmp.Or(o.Region, "aws-global")
}

func (c roleClient) AssumeRole(ctx context.Context, in *sts.AssumeRoleInput, options ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	return c.client.AssumeRole(ctx, in, append(options, c.complete)...)
}

func (c roleClient) AssumeRoleWithWebIdentity(
	ctx context.Context, in *sts.AssumeRoleWithWebIdentityInput, options ...func(*sts.Options),
) (*sts.AssumeRoleWithWebIdentityOutput, error) {
	return c.client.AssumeRoleWithWebIdentity(ctx, in, append(options, c.complete)...)
}

// askForCode reads the terminal itself, since standard input may hold a secret or a manifest.
func askForCode() (string, error) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return "", errors.New("the profile has mfa_serial, and there is no terminal at which to ask for the code")
	}
	device := "/dev/tty"
	if runtime.GOOS == "windows" {
		device = "CONIN$"
	}
	terminal, err := os.Open(device)
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	fmt.Fprint(os.Stderr, "AWS MFA code: ")
	code, err := bufio.NewReader(terminal).ReadString('\n')
	return strings.TrimSpace(code), err
}

func loginFailure(err error) error {
	detail := err.Error()
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok { // the SDK quotes what it printed
		detail = "the profile's credential_process failed, or printed something other than credentials"
	}
	return diag.Newf("cannot log in to AWS").WithDetail(detail).WithHint(credentialsHint)
}
